from belieftrack_worker.cli import main

main(prog_name="belieftrack")
