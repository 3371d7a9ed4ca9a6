"""What the demo and the tests run the product in: isolated processes and a simulated robot."""
