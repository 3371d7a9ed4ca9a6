# The tracker's answer to one frame. A controller moves only on TRACKING.
uint8 IDLE=0
uint8 TRACKING=1
uint8 UNCERTAIN=2
uint8 LOST=3

# The header of the frame that this was computed from
std_msgs/Header header
# New for each init. Zero, with an empty box, when IDLE
uint32 id
string label
uint8 state
# The chance that the box is on the target
float32 confidence
# Pixels from the image's top-left corner
float64 x
float64 y
float64 width
float64 height
uint32 image_width
uint32 image_height
# Radians, left positive. NaN without camera_info
float32 bearing
# Metres from the camera. NaN when unknown
float32 range
