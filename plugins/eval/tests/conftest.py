from support.in_process import quorum as quorum
