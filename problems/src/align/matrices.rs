//! The substitution matrices that `--matrix` knows by name. Each file credits its authors.

macro_rules! matrices {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("matrices/", $name, ".txt")))),*]
    };
}

/// The name of each matrix, and its text in NCBI's layout.
pub(super) const MATRICES: &[(&str, &str)] = matrices!(
    "blosum45" "blosum50" "blosum62" "blosum80" "blosum90" "pam30" "pam70" "pam120" "pam250" "ednafull"
);
