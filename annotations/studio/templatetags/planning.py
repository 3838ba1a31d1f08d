from django import template

from annotations.studio.planning import standing

register = template.Library()
register.simple_tag(standing)
