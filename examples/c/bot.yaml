name: Cecil
build: cc -O2 -o bot bot.c
command: ./bot
description: Banks at 350 points. Written in C.
