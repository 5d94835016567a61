# Comments the steps of the first video that is attached to a new issue.
# Copy this file to .github/workflows/ and reenact-comment to .github/. Then set the repository's
# variables REENACT_URL and REENACT_PROJECT, and the secret REENACT_TOKEN.
name: Steps to reproduce

on:
  issues:
    types: [opened]

permissions:
  contents: read
  issues: write

jobs:
  steps:
    if: contains(github.event.issue.body, 'https://github.com/user-attachments/assets/')
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
        with:
          sparse-checkout: .github
          persist-credentials: false
      - name: Read the video and comment
        # The issue's text reaches the shell only as variables, never as part of the script.
        env:
          BODY: ${{ github.event.issue.body }}
          TITLE: ${{ github.event.issue.title }}
          ISSUE: ${{ github.event.issue.html_url }}
          GH_TOKEN: ${{ github.token }}
          REENACT_URL: ${{ vars.REENACT_URL }}
          REENACT_PROJECT: ${{ vars.REENACT_PROJECT }}
          REENACT_TOKEN: ${{ secrets.REENACT_TOKEN }}
        run: |
          # GitHub puts a video's address on a line of its own, and a picture's inside markup.
          url=$(tr -d '\r' <<<"$BODY" | grep -m1 -xE 'https://github\.com/user-attachments/assets/[0-9a-f-]+') || exit 0
          curl --silent --show-error --fail --location --proto =https --max-filesize 300M --output video "$url"
          .github/reenact-comment video "$TITLE" >comment.md
          gh issue comment "$ISSUE" --body-file comment.md
