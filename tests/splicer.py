"""Copies its input, a pipe, by splice through a socket that is not read until a file exists."""

import os
import shutil
import socket
import sys
import threading
import time

near, far = socket.socketpair()
near.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1)  # so that a few lines fill it


def pump():
    with near:
        while os.splice(sys.stdin.fileno(), near.fileno(), 1 << 16):
            pass


threading.Thread(target=pump).start()
while not os.path.exists(sys.argv[1]):
    time.sleep(0.01)
shutil.copyfileobj(far.makefile("rb"), sys.stdout.buffer)
