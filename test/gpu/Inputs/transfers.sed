# Prints the transfers and launches of either dialect in the same words.
s/^ *LOOPWEAVE_\w*PRAGMA\((omp target enter data map\(always, to: |acc enter data copyin\()/copy in /p
s/^ *LOOPWEAVE_\w*PRAGMA\((omp target enter data map\(alloc: |acc enter data create\()/allocate /p
s/^ *LOOPWEAVE_\w*PRAGMA\((omp target exit data map\(always, from: |acc exit data copyout\()/copy out /p
s/^ *LOOPWEAVE_\w*PRAGMA\((omp target exit data map\(release: |acc exit data delete\()/release /p
s/^ *LOOPWEAVE_\w*PRAGMA\((omp target update from\(|acc update self\()/to host /p
s/^ *LOOPWEAVE_\w*PRAGMA\((omp target update to\(|acc update device\()/to device /p
s/^ *LOOPWEAVE_\w*PRAGMA\((omp target|acc parallel|acc serial).*/launch/p
