VERSION = "0.3.0"  # a test holds package.xml to it
