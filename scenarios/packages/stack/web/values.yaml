greeting: Hello
strategy: RollingUpdate
