from neorec.cli import main

main()
