//! What users may assume of every public type.

use sinew_retarget::*;

const fn shareable<T: std::fmt::Debug + Clone + Send + Sync>() {}
const fn error<T: std::error::Error + Clone + Send + Sync + 'static>() {}

const _: () = {
    shareable::<(Retargeter, Settings, Map, End, Status)>();
    error::<Error>();
};
