//! A working directory for one test.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use crate::support::{self, Outcome};

pub struct Folder(TempDir);

impl Folder {
    pub fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, bytes)| folder.write(name, bytes));
        folder
    }

    /// Runs wavelift here.
    pub fn wavelift(&self, words: &str) -> Outcome {
        self.finish(support::wavelift().args(words.split(' ')))
    }

    /// Runs another program here.
    pub fn call(&self, words: &str) -> Outcome {
        let mut words = words.split(' ');
        self.finish(Command::new(words.next().unwrap()).args(words))
    }

    pub fn finish(&self, command: &mut Command) -> Outcome {
        support::run(command.current_dir(&self.0))
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    pub fn read_array<T: npyz::Deserialize>(&self, name: &str) -> Vec<T> {
        npyz::NpyFile::new(&self.read(name)[..]).unwrap().into_vec().unwrap()
    }

    pub fn file_count(&self) -> usize {
        fs::read_dir(&self.0).unwrap().count()
    }
}
