"""What the tests run on: throwaway servers, the real service and a browser."""
