image: busybox:1.37
script: sleep 3600
job: false
