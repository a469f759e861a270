// Every kernel of the suite. This is the file that a vendor builds for --kernels.
#include "arguments.cl"
#include "basic.cl"
#include "image_arguments.cl"
#include "images.cl"
#include "shaped.cl"
#include "wide.cl"
