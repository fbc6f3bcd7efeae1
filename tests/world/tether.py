"""python tether.py PARENT PROGRAM ...: becomes the program, which Linux kills when PARENT ends."""

import ctypes
import os
import signal
import sys

_PR_SET_PDEATHSIG = 1

if __name__ == "__main__":
    parent, *command = sys.argv[1:]
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() == int(parent):  # or it died too early for the kernel to tell us
        os.execv(command[0], command)
