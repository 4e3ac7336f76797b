apiVersion: v2
name: plain
description: A chart with a value for each part of the pattern, and a password that it makes at random
version: 1.0.0
