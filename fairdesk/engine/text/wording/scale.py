"""What can be said of a cluster, and of a file that is audited in parts."""

WORDING = {
    "cluster.not_installed": "This copy of FairDesk cannot use a cluster. "
    'Install it with: pip install "fairdesk[cluster]"',
    "cluster.address": '"{address}" is not the address of a cluster. Write it as tcp://HOST:PORT.',
    "cluster.silent": "No cluster answers at {address}. "
    "Check the address and that its scheduler is running, or run without a cluster.",
    "cluster.no_workers": "The cluster at {address} has no workers. Start some, or run without a cluster.",
    "cluster.versions": "The cluster at {address} must have {package} {version}, as this machine has, or its results "
    "could differ. Install that version on its scheduler and every worker, or run without a cluster.",
    "cluster.lost": "The cluster at {address} stopped before the work was done. "
    "Check its scheduler and its workers' memory, or run without a cluster.",
    "task.connecting": "Connecting to the cluster",
}
