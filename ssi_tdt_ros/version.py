VERSION = "0.5.0"  # a test holds package.xml to it
