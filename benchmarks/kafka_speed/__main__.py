import sys

from benchmarks.kafka_speed import main

main(sys.argv[1:])
