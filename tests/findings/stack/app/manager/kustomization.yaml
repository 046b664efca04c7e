resources: [manager.yaml]
# As `make deploy` leaves it.
images: [{name: controller, newName: example.org/app, newTag: v1}]
