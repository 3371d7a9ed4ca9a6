VERSION = "0.2.0"  # a test holds package.xml to it
