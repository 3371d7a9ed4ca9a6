VERSION = "0.4.0"  # a test holds package.xml to it
