from jizhu.cli import main

main()
