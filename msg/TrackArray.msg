# Every target in one frame.
std_msgs/Header header
# The id of the one that ~/track is about; zero for none
uint32 selected
Track[] tracks
