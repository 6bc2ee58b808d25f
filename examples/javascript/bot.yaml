name: Jasper
description: Banks at 350, or later when it has many dice left. Written in JavaScript.
command: node bot.js
