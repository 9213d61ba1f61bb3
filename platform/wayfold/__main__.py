from wayfold.cli import main

main()
