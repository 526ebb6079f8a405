"""Notes that contradict each other: neighbours are nominated, then judged by how they differ."""
