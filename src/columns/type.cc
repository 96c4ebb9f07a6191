#include "columns/type.h"
