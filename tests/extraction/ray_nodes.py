"""Start two Ray nodes and print their address. Kill the second on a line of input."""

import sys

from ray.cluster_utils import Cluster

if __name__ == "__main__":
    cluster = Cluster()
    size = {"num_cpus": 1, "object_store_memory": 200_000_000}
    cluster.add_node(include_dashboard=False, **size)
    second = cluster.add_node(**size)
    print(cluster.address, flush=True)
    if sys.stdin.readline():
        cluster.remove_node(second, allow_graceful=False)
        print("killed", flush=True)
        sys.stdin.read()
    cluster.shutdown()
