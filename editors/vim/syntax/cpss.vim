" Highlighting for cpss models. Where two matches start together, the later one wins.

if exists('b:current_syntax')
  finish
endif

syntax case match
syntax iskeyword @,48-57,_,192-255

syntax match cpssOperator '<->\|->\|=>\|&&\|||\|[-+*=!<>]=\=\|[/%?]'
syntax match cpssFunction '\<\K\k*\ze('
syntax match cpssType '\<\u\k*'
syntax match cpssConstant '\<_\=\u[A-Z0-9_]\+\>'
syntax match cpssFunction '\v<%(eventually|always|until|final|peak|least|integral)\ze\s*[[(]|<[AE][XFGU]\ze\s*\('
syntax match cpssModifier '\<ref\ze\s\+\k\+\s*:'

syntax keyword cpssType bool int real string array
syntax keyword cpssBoolean true false none
syntax keyword cpssBuiltin self here now peers deadlock
syntax keyword cpssKeyword else for if in let return var

" The other keywords can also be names. Such a word is a name after a dot, or before an operator or punctuation.
let s:words = 'abort after agent arrive at atomic attr clock const depart deploy dormant end enter enum every exit'
let s:words .= ' failure fn from import init interact is link mission move of on param place protocol put query space'
let s:words .= ' remove spawn start state stay success takes to via weight when where while with'
let s:follows_name = '\[|\s*%([]=,;:.)?<>+*%&|]|/[/*]@!|!\=|-[ =>])'
execute 'syntax match cpssKeyword #\v\.@1<!<%(' . tr(s:words, ' ', '|') . ')>%(' . s:follows_name . ')@!#'
syntax match cpssKeyword '\<dormant\ze\s*;\|\<on\s\+contact\>'
unlet s:words s:follows_name

syntax match cpssNumber '\v<\d+%(\.\d+)=%([eE][-+]=\d+)='
syntax match cpssString '"[^"]*"\='
syntax match cpssComment '//.*' contains=@Spell
syntax match cpssDocComment '//[/!].*' contains=@Spell
syntax region cpssComment start='/\*' end='\*/' contains=@Spell
syntax sync fromstart

highlight default link cpssBoolean Boolean
highlight default link cpssBuiltin Special
highlight default link cpssComment Comment
highlight default link cpssConstant Constant
highlight default link cpssDocComment SpecialComment
highlight default link cpssFunction Function
highlight default link cpssKeyword Keyword
highlight default link cpssModifier StorageClass
highlight default link cpssNumber Number
highlight default link cpssOperator Operator
highlight default link cpssString String
highlight default link cpssType Type

let b:current_syntax = 'cpss'
