//! Every instruction set of this machine against plain loops.
