from canonlog.cli import main

main()
