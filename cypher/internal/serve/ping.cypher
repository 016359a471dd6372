// Needs no planning, which takes a server that has just started some seconds.
RETURN 1
