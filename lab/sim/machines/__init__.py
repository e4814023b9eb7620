"""What nodes and clients run on: addresses, disks and processes."""
