      - uses: actions/cache@v4
        with:
          path: ${{ runner.temp }}/rpak
          key: rpak-tool-${{ runner.os }}-${{ runner.arch }}-{key}-${{ env.RPAK_COMMIT }}
      - name: Install rpak
        run: |
          # Away from the game, whose Rust and whose settings for cargo may not suit rpak.
          cd "$RUNNER_TEMP"
          [ -d rpak/bin ] || cargo install --locked --root rpak "$RPAK_SOURCE" ${RPAK_COMMIT:+--rev "$RPAK_COMMIT"} rpak-cli
          echo "$RUNNER_TEMP/rpak/bin" >>"$GITHUB_PATH"
