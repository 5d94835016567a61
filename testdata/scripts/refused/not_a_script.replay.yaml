name: CI
on: push
