cat; cp poem.txt "$1"
