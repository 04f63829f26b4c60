from emojigraph.cli import main

main()
