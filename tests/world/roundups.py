"""Invented stories for roundups, each as its heading and its text."""

RICE, PORT, BANK = "松川大米今秋迎来大丰收", "青岚港新码头正式启用", "望舒银行宣布下调存款利率"
NEWS = {
    RICE: "3 月 4 日消息，松川大米亩产达到六百公斤。收购价格与去年持平。",
    PORT: "青岚港新码头上午启用，首艘货轮已经靠岸。新码头可停靠十万吨级货轮。",
    BANK: "望舒银行将一年期存款利率下调至百分之一。调整自下周起生效。",
}
ENGLISH = {
    "Orchard growers report a record apple harvest": "Mild weather filled the valley's barns.",
    "Ferry crews end their strike after nine days": "Sailings resume at dawn under a pay deal.",
    "Central library reopens with a rooftop garden": "Repairs had kept readers out for two years.",
}


def under_headings(stories, heading="<h2>{}</h2>"):
    return "".join(f"{heading.format(title)}<p>{text}</p>" for title, text in stories.items())
