version: 1
name: stock
title: Count the stock
answer: stock.py
topic: Clients
order: 1
hints:
  - A MOVED reply names the node to ask.
