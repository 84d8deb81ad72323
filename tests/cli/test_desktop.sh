# The man page, the completions and the thumbnailer entry, in the programs that read them.
source "$(dirname "$0")/checks.sh"

commands=$(rastrum --help | sed -n 's/^  \([a-z]*\) .*/\1/p')

options_of() {
    rastrum "$1" --help | sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p' | sort
}

test_the_man_page_and_the_manual_have_every_option() {
    rastrum generate man >rastrum.1
    same "$(mandoc -T lint -W warning rastrum.1 | grep -v 'missing date')" ""
    mandoc -T ascii rastrum.1 | sed 's/.\x08//g' >page
    for option in $(for command in $commands; do options_of $command; done | sort -u); do
        grep -qE -- "^ *(-., )?$option( |$)" page || same "$option" "in the man page"
        grep -qE -- "$option[ \`]" "$project"/docs/{command,limits}.md || same "$option" "in the manual"
    done
}

bash_offers() {
    COMP_WORDS=(rastrum "$@") COMP_CWORD=$#
    (set +eu && trap - ERR && _rastrum; printf '%s\n' "${COMPREPLY[@]}") | sort
}

fish_offers() {
    HOME=$PWD fish --no-config -c 'source rastrum.fish; complete -C "rastrum $argv"' -- "$@" | cut -f1 | sort
}

test_bash_and_fish_offer_options_and_their_values() {
    source <(rastrum generate bash)
    rastrum generate fish >rastrum.fish
    for offers in bash_offers fish_offers; do
        same "$($offers ba)" batch
        same "$($offers render --style p)" $'palette\npbr'
        for command in $commands; do
            same "$($offers $command --)" "$(options_of $command)"
        done
    done
}

test_zsh_completes_at_a_prompt() {
    rastrum generate zsh >_rastrum
    timeout 60 zsh -fc 'zmodload zsh/zpty; zpty shell zsh -fi
        zpty -w shell "fpath=(\$PWD \$fpath); autoload compinit; compinit -uD; rastrum() { echo \$* >typed }"
        zpty -w shell $'\''rastrum ren\t--sty\tw\t--backg\t; exit'\''
        zpty -r shell >screen' || true
    same "$(<typed)" "render --style=wire --background"
}

test_help_shows_each_commands_own_defaults() {
    [[ $(rastrum view --help) == *--size*"(960x720)"*--background*"(30343a)"* ]]
    [[ $(rastrum view --help) != *512x512* && $(rastrum render --help) == *512x512* ]]
}

test_the_thumbnailer_entry_makes_a_png() {
    cp "$teapot" ./-model
    local line
    line=$(rastrum generate thumbnailer | sed -n 's/^Exec=//; T; s/%s/96/; s/%i/-model/; s/%o/thumbnail.tmp/p')
    $line
    rastrum render "$teapot" -s 96 -o - | cmp - thumbnail.tmp
}

test_the_thumbnailer_is_called_for_each_type_that_we_declare() {
    local types type
    types=$(rastrum generate thumbnailer | sed -n 's/^MimeType=/;/p')
    rastrum generate mime >rastrum.xml
    grep -qF '<glob pattern="*.ply"/>' rastrum.xml
    for type in model/stl model/gltf-binary $(grep -oP '<mime-type type="\K[^"]*' rastrum.xml); do
        [[ $types == *";$type;"* ]] || same "$type" "in $types"
    done
    [[ $types != *application/zip* ]]
}

run_tests
