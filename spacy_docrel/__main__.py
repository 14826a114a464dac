from docrel_launcher import main

main()
