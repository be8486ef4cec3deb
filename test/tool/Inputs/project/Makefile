CPPFLAGS = -Iinclude -MMD -MP
CXXFLAGS = -Wall -Wextra -Werror
CC = loopweave launch gcc
CXX = loopweave launch g++

walk: src/main.o src/visit.o
	$(CXX) $^ -o $@

-include src/main.d
