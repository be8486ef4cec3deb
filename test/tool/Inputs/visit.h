#pragma once

#ifdef __cplusplus
extern "C"
#endif
__attribute__((const)) int visit(int i, int j);
