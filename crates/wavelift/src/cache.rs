//! Finds the user's cache, where the executable unpacks what it carries.

use std::env;
use std::path::PathBuf;

/// wavelift's own folder in the cache. It may not exist yet.
pub fn folder() -> Option<PathBuf> {
    let chosen = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    std::path::absolute(chosen.or_else(|| Some(env::home_dir()?.join(".cache")))?.join("wavelift"))
        .ok()
}
