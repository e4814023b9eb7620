version: 1
name: rescue
title: Retire a master
answer: rescue.lab
