project('walk', 'c', 'cpp', default_options: ['warning_level=2', 'werror=true'])
executable('walk', 'src/main.cpp', 'src/visit.c', include_directories: 'include')
