# Turns a title into the last part of an address.
echo "$1" | tr 'A-Z ' 'a-z-'
