<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0">
  <channel>
    <title>青岚日报</title>
    <link>https://daily.example/</link>
    <item>
      <title>市图书馆周末延长开放至22时</title>
      <link>https://daily.example/library?utm_source=rss</link>
      <description>自本周六起，青岚市图书馆周末闭馆时间由18时推迟至22时。</description>
    </item>
  </channel>
</rss>
