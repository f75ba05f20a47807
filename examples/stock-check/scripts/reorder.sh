#!/bin/sh
mkdir -p orders
echo "Please send 40 of $1." | tee "orders/$1.txt"
