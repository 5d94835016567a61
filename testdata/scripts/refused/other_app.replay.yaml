reenact: 1
steps:
  - app: com.example.other
