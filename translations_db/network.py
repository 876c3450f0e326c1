"""Detects network file systems, on which SQLite's write-ahead log can corrupt a file."""

import sys
from pathlib import Path

_NETWORK_FILE_SYSTEMS = frozenset({
    "9p", "afpfs", "afs", "beegfs", "ceph", "cifs", "davfs", "drvfs", "gfs2", "glusterfs", "gpfs",
    "gvfsd-fuse", "kio-fuse", "lustre", "ncpfs", "nfs", "nfs4", "ocfs2", "prl_fs", "rclone", "s3fs",
    "smb2", "smb3", "smbfs", "smbnetfs", "sshfs", "vboxsf", "vmhgfs-fuse", "webdav",
})  # fmt: skip


def is_on_network_share(path: Path) -> bool:
    path = path.resolve()
    if sys.platform == "win32":  # `resolve` has replaced a mapped drive by its UNC path
        drive = path.drive.removeprefix("\\\\?\\")
        return not drive.endswith(":")
    import psutil

    try:
        mounts = {Path(mount.mountpoint): mount for mount in psutil.disk_partitions(all=True)}
    except OSError:  # a sandbox may hide the mount table
        return False
    mount = next((mounts[parent] for parent in (path, *path.parents) if parent in mounts), None)
    return mount is not None and mount.fstype.removeprefix("fuse.") in _NETWORK_FILE_SYSTEMS
