resources: [../manager]
