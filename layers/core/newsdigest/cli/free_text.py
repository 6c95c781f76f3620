"""A command whose arguments are free text, in which a word may start with a minus."""

from difflib import get_close_matches

import click


class FreeTextCommand(click.Command):
    """`-funding` and `--some-flag` are text. Only a near miss of one of its own options is taken for a mistake."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        own = {name: each for each in self.get_params(ctx) if isinstance(each, click.Option) for name in each.opts}
        options: list[str] = []
        text: list[str] = []
        words = iter(args)
        for word in words:
            name = word.partition("=")[0]
            if word == "--":
                text += words
            elif word in own and not own[word].is_flag:
                if (value := next(words, None)) is None:
                    ctx.fail(f"Option '{word}' requires an argument.")
                options += [word, value]
            elif name in own or (name.startswith("--") and " " not in name and get_close_matches(name, own, 1, 0.8)):
                options.append(word)
            else:
                text.append(word)
        return super().parse_args(ctx, [*options, "--", *text])
